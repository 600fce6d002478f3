string since  # flow or action
float64 first
float64 low
float64 high
uint32 losses  # times that it fell to zero and stayed there
