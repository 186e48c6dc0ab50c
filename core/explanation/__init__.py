"""Why a query and an item match."""
