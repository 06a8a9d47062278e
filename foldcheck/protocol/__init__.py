"""Data that engines, oracles and strategies share."""
