variable "project" {
  description = "The Google Cloud project's id."
}

provider "google" {
  project = "${var.project}"
}

module "batch" {
  source = "./modules/vm"

  name              = "batch"
  zone              = "us-east1-b"
  instance_count    = "3"
  automatic_restart = "false"
}
