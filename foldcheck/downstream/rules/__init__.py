"""Rewrite rules from their source: PDL and PDLL are proved, and DRR seeds a search."""
