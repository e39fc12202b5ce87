"""How much a picture is worth as evidence, and how to take a better one."""
