"""The only code that knows the order of the stages. Its modules import their stages on demand."""
