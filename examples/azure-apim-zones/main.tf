provider "azurerm" {
  features {}
}

resource "azurerm_api_management" "gateway" {
  name                = var.name
  resource_group_name = var.resource_group
  location            = "canada central"
  sku_name            = "Premium_1"
  publisher_name      = "Example"
  publisher_email     = "ops@example.com"

  # This block is new.
  additional_location {
    location = "southeast asia"
    zones    = ["1", "2"]
  }
}
