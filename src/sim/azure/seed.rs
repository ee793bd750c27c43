//! Setting up and inspecting services, and pointing clients at them.

use serde_json::{Value as Json, json};

use super::{Azure, names, service_id};
use crate::sim::json::merged;
use crate::sim::{Server, Sim};

impl Sim<Azure> {
    /// Creates a Premium service of one unit, with `fields` merged over it, and returns its id.
    pub fn add_service(&self, group: &str, name: &str, fields: Json) -> String {
        let usual = json!({
            "location": "Canada Central",
            "sku": {"name": "Premium", "capacity": 1},
            "properties": {"publisherName": "Example", "publisherEmail": "ops@example.com"},
        });
        let id = service_id(group, name);
        self.with(|azure| {
            let service = azure.complete(&id, merged(usual, &fields), None);
            azure.store(&id.to_lowercase(), service);
        });
        id
    }

    /// The service as a read would show it, or null.
    pub fn service(&self, id: &str) -> Json {
        self.with(|azure| azure.services.get(&id.to_lowercase()).cloned().unwrap_or_default())
    }
}

impl Azure {
    /// The attributes that identify a service in state.
    pub fn attributes(id: &str) -> Json {
        let (group, name) = names(id);
        json!({"id": id, "name": name, "resource_group_name": group})
    }
}

impl Server<Azure> {
    /// The variables that make azurerm, or tfmend, log in here. They must trust its authority too.
    pub fn variables(&self) -> [(&'static str, &str); 5] {
        [
            ("ARM_METADATA_HOSTNAME", self.url().trim_start_matches("https://")),
            ("ARM_SUBSCRIPTION_ID", Azure::SUBSCRIPTION),
            ("ARM_TENANT_ID", Azure::TENANT),
            ("ARM_CLIENT_ID", Azure::CLIENT_ID),
            ("ARM_CLIENT_SECRET", Azure::CLIENT_SECRET),
        ]
    }
}
