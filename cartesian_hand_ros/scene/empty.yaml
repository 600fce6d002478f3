version: 1
description: The hand alone

hand:
  floors: {min: 0.8, max: 1.2}
