string name
float64 value  # m, where the task measured millimetres
