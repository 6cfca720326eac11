"""What gradient descent works on: functions, surfaces and typed formulas."""
