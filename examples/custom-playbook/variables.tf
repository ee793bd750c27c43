variable "workspace_url" {
  description = "The workspace, such as https://example.cloud.databricks.com."
  type        = string
}

variable "workspace_token" {
  description = "A token for the workspace. Leave it unset to sign in through the environment."
  type        = string
  default     = null
  sensitive   = true
}
