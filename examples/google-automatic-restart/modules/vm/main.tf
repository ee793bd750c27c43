resource "google_compute_instance" "this" {
  count = "${var.instance_count}"

  name         = "${var.name}-${count.index}"
  zone         = "${var.zone}"
  machine_type = "n1-standard-1"

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }

  scheduling {
    automatic_restart   = "${var.automatic_restart}"
    on_host_maintenance = "MIGRATE"
  }
}
