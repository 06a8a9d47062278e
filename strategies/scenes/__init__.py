"""Whole programs of the kinds that passes work on, and that ops drawn one by one seldom make."""
