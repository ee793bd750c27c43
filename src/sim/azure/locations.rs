//! A service's additional locations: what Azure accepts, and how it reports them.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::{Azure, error, invalid};
use crate::sim::Response;
use crate::sim::json::{at, fill, items, merged, text};

pub(super) const LIST: &str = "properties.additionalLocations";

/// Each region's display name, and whether it has zones.
const REGIONS: [(&str, bool); 8] = [
    ("Australia East", true),
    ("Canada Central", true),
    ("East US", true),
    ("Japan East", true),
    ("North Europe", true),
    ("Southeast Asia", true),
    ("West Europe", true),
    ("West US", false),
];

const READ_ONLY: [&str; 7] = [
    "gatewayRegionalUrl",
    "outboundPublicIPAddresses",
    "platformVersion",
    "privateIPAddresses",
    "publicIPAddresses",
    "virtualNetworkConfiguration.subnetname",
    "virtualNetworkConfiguration.vnetid",
];

/// Azure may just ignore these fields. Refusing them shows a client that fails to strip them.
pub(super) fn check_writable(body: &Json) -> Result<(), Response> {
    let is_sent = |path: &&str| items(body, LIST).iter().any(|entry| !at(entry, path).is_null());
    let sent = READ_ONLY.into_iter().find(is_sent);
    sent.map_or(Ok(()), |path| Err(invalid(&format!("The field '{path}' is read-only."))))
}

/// Checks every location of a service as a write would leave it, the primary included.
pub(super) fn check(service: &Json) -> Result<(), Response> {
    check_placement(service)?;
    let in_network =
        matches!(text(service, "properties.virtualNetworkType"), "External" | "Internal");
    let mut seen = BTreeSet::from([short_name(service)]);
    for entry in items(service, LIST) {
        if [service, entry].iter().any(|it| text(it, "sku.name") != "Premium") {
            return Err(invalid("Additional locations need the Premium tier."));
        }
        if !seen.insert(short_name(entry)) {
            return Err(invalid("A location may appear only once."));
        }
        if in_network == text(entry, "virtualNetworkConfiguration.subnetResourceId").is_empty() {
            return Err(invalid("Either every location has a subnet, or none has."));
        }
        check_placement(entry)?;
    }
    Ok(())
}

fn check_placement(place: &Json) -> Result<(), Response> {
    let (name, has_zones) = region(place).ok_or_else(|| invalid("The location is unknown."))?;
    let units = at(place, "sku.capacity").as_u64();
    let units = units.ok_or_else(|| invalid("The field 'sku.capacity' is required."))?;
    let zones = items(place, "zones");
    if zones.is_empty() {
        Ok(())
    } else if !has_zones {
        Err(error(400, "NotSupported", &format!("Zones are not supported in {name}.")))
    } else if !zones.iter().all(|zone| matches!(zone.as_str(), Some("1" | "2" | "3"))) {
        Err(invalid("A zone is one of '1', '2' and '3'."))
    } else if units == 0 || !units.is_multiple_of(zones.len() as u64) {
        Err(invalid(&format!("The capacity in {name} must be a multiple of its zone count.")))
    } else {
        Ok(())
    }
}

impl Azure {
    /// An entry as it is reported once its region is up. `old` is the list that it replaces.
    pub(super) fn deploy(&mut self, service: &str, entry: &Json, old: &[Json]) -> Json {
        // A region keeps its addresses only while it keeps its zones.
        let same = |old: &&Json| short_name(old) == short_name(entry) && zones(old) == zones(entry);
        let addresses = match old.iter().find(same) {
            Some(old) => old["publicIPAddresses"].clone(),
            None => self.new_addresses(),
        };
        let reported = json!({
            "location": display_name(entry),
            "gatewayRegionalUrl": regional_url(service, entry),
            "publicIPAddresses": addresses,
            "platformVersion": "stv2",
        });
        let mut entry = merged(entry.clone(), &reported);
        fill(&mut entry, "disableGateway", false);
        if let Some(fields) = entry.as_object_mut() {
            for unset in ["zones", "privateIPAddresses", "virtualNetworkConfiguration"] {
                fields.entry(unset).or_insert(Json::Null);
            }
        }
        entry
    }

    pub(super) fn new_addresses(&mut self) -> Json {
        json!([format!("192.0.2.{}", self.next_serial() % 254 + 1)])
    }
}

/// Any spelling is accepted, and this one is reported.
pub(super) fn display_name(place: &Json) -> &str {
    region(place).map_or(text(place, "location"), |(name, _)| name)
}

pub(super) fn regional_url(service: &str, place: &Json) -> String {
    format!("https://{service}-{}-01.regional.azure-api.net", short_name(place))
}

/// Such as `southeastasia`.
pub(super) fn short_name(place: &Json) -> String {
    shorten(text(place, "location"))
}

fn shorten(name: &str) -> String {
    name.to_lowercase().replace(' ', "")
}

fn region(place: &Json) -> Option<(&'static str, bool)> {
    REGIONS.into_iter().find(|(name, _)| shorten(name) == short_name(place))
}

fn zones(place: &Json) -> BTreeSet<&str> {
    items(place, "zones").iter().filter_map(Json::as_str).collect()
}
