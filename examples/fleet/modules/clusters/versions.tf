terraform {
  required_providers {
    databricks = {
      source  = "databricks/databricks"
      version = ">= 1.47.0"
    }
  }
}
