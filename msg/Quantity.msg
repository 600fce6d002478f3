string name
float64 now
History[] histories
