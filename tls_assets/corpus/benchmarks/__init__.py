"""The construction of ENTITIES: a reference from a timeline page, articles about its entity, and filters."""
