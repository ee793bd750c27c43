provider "google" {
  project = var.project
  region  = var.region
}

resource "google_compute_instance_template" "worker" {
  name         = "worker"
  machine_type = "n2-standard-2"

  disk {
    source_image = "debian-cloud/debian-12"
  }

  network_interface {
    network = "default"
  }
}

resource "google_compute_region_instance_group_manager" "workers" {
  name               = "workers"
  base_instance_name = "worker"
  target_size        = 30

  distribution_policy_target_shape = "BALANCED" # This was "EVEN".

  version {
    instance_template = google_compute_instance_template.worker.self_link
  }

  update_policy {
    type                         = "PROACTIVE"
    minimal_action               = "REFRESH"
    instance_redistribution_type = "NONE"
    max_unavailable_fixed        = 3
  }
}
