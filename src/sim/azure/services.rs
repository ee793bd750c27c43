//! Listing, creating and updating API Management services.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};

use super::locations::{self, LIST};
use super::{Azure, Reply, error, invalid, names, service_id};
use crate::sim::json::{at, entries, fill, items, items_mut, merged, set, take, text};
use crate::sim::{Cloud, Request, Response, Twist};

pub(super) const STATE: &str = "properties.provisioningState";
pub(super) const TARGET_STATE: &str = "properties.targetProvisioningState";

/// Maps that a PATCH replaces, where it merges all others.
const REPLACED_WHOLE: [&str; 2] = ["tags", SETTINGS];
const SETTINGS: &str = "properties.customProperties";
const GATEWAY_SETTING: &str = "Microsoft.WindowsAzure.ApiManagement.Gateway.";

impl Azure {
    pub(super) fn list(&self, group: Option<&str>, request: &Request) -> Reply {
        let skip = request.param("$skiptoken").map_or(Ok(0), str::parse::<usize>);
        let skip = skip.map_err(|_| invalid("The $skiptoken is invalid."))?;
        let in_group = |key: &str| group.is_none_or(|group| names(key).0 == group);
        let mut rest = self.services.iter().filter(|(key, _)| in_group(key)).skip(skip);
        let page: Vec<Json> =
            rest.by_ref().take(self.page_limit).map(|(_, it)| as_listed(it)).collect();
        let next = rest.next().map(|_| {
            format!("{}&$skiptoken={}", self.link(request, &request.path), skip + page.len())
        });
        Ok(Response::json(200, json!({"value": page, "nextLink": next})))
    }

    /// Creates the service, or replaces all of it.
    pub(super) fn put(&mut self, key: &str, request: &Request, twist: &Twist) -> Reply {
        let old = self.services.get(key).cloned();
        self.check_write(old.as_ref(), &request.body, &request.body)?;
        let (group, name) = names(&request.path);
        let id = old.as_ref().map_or_else(|| service_id(group, name), |old| text(old, "id").into());
        let next = self.complete(&id, request.body.clone(), old.as_ref());
        if old.is_some() {
            return Ok(self.start_update(key, next, request, twist));
        }
        let states =
            json!({"provisioningState": "Created", "targetProvisioningState": "Activating"});
        self.store(key, merged(next.clone(), &json!({"properties": states})));
        let created = reply(201, self.find(key)?);
        Ok(self.start_operation(created, key, next, request, twist))
    }

    /// A merge patch, so a list is replaced whole.
    pub(super) fn patch(&mut self, key: &str, request: &Request, twist: &Twist) -> Reply {
        let old = self.find(key)?.clone();
        let mut kept = old.clone();
        for path in REPLACED_WHOLE.iter().filter(|path| !at(&request.body, path).is_null()) {
            take(&mut kept, path);
        }
        let mut next = merged(kept, &request.body);
        for (name, _) in entries(at(&old, SETTINGS)) {
            if let (Some(default), None) = (default_of(name), at(&request.body, SETTINGS).get(name))
            {
                json_patch::merge(
                    &mut next,
                    &json!({"properties": {"customProperties": {name: default}}}),
                );
            }
        }
        self.check_write(Some(&old), &request.body, &next)?;
        let next = self.complete(text(&old, "id"), next, Some(&old));
        Ok(self.start_update(key, next, request, twist))
    }

    fn check_write(&self, old: Option<&Json>, body: &Json, next: &Json) -> Result<(), Response> {
        if !body.is_object() {
            return Err(error(400, "InvalidRequestContent", "The request content is not valid."));
        }
        if old.is_some_and(|old| !text(old, TARGET_STATE).is_empty()) {
            return Err(self.failure(409));
        }
        if old.is_some_and(|old| locations::short_name(old) != locations::short_name(next)) {
            return Err(invalid("The location of a service cannot change."));
        }
        locations::check_writable(body)?;
        locations::check(next)
    }

    /// Until the operation ends, the service shows its old values, and `Succeeded`.
    fn start_update(
        &mut self,
        key: &str,
        next: Json,
        request: &Request,
        twist: &Twist,
    ) -> Response {
        self.edit(key, |service| set(service, TARGET_STATE, "Updating"));
        self.start_operation(Response::text(202, ""), key, next, request, twist)
    }

    /// What a write states, with all that Azure adds to it.
    pub(super) fn complete(&mut self, id: &str, stated: Json, old: Option<&Json>) -> Json {
        let (_, name) = names(id);
        let old_entries = old.map(|old| items(old, LIST)).unwrap_or_default();
        let entries: Vec<Json> =
            items(&stated, LIST).iter().map(|it| self.deploy(name, it, old_entries)).collect();
        let addresses = old.map(|old| at(old, "properties.publicIPAddresses").clone());
        let reported = json!({
            "id": id,
            "name": name,
            "type": "Microsoft.ApiManagement/service",
            "location": locations::display_name(&stated),
            "properties": {
                "provisioningState": "Succeeded",
                "targetProvisioningState": "",
                "gatewayUrl": format!("https://{name}.azure-api.net"),
                "gatewayRegionalUrl": locations::regional_url(name, &stated),
                "publicIPAddresses": addresses.unwrap_or_else(|| self.new_addresses()),
                "platformVersion": "stv2",
            },
        });
        let mut service = merged(stated, &reported);
        service["properties"]["additionalLocations"] =
            json!((!entries.is_empty()).then_some(entries));
        fill_defaults(&mut service, name);
        service
    }

    pub(super) fn edit(&mut self, key: &str, change: impl FnOnce(&mut Json)) {
        if let Some(mut service) = self.services.remove(key) {
            change(&mut service);
            self.store(key, service);
        }
    }

    /// Saves a service under a new etag.
    pub(super) fn store(&mut self, key: &str, mut service: Json) {
        set(&mut service, "etag", BASE64_STANDARD.encode(self.next_serial().to_be_bytes()));
        self.services.insert(key.to_owned(), service);
    }
}

/// The etag is quoted in the header, and bare in the body.
pub(super) fn reply(status: u16, service: &Json) -> Response {
    Response::json(status, service.clone()).with_header("etag", &service["etag"].to_string())
}

/// What a gateway setting returns to when a PATCH omits it, on a service made after April 2018.
fn default_of(setting: &str) -> Option<&'static str> {
    let name = setting.strip_prefix(GATEWAY_SETTING)?;
    Some(if name.starts_with("Security.Ciphers.TLS_") { "True" } else { "False" })
}

/// Azure does not keep to one spelling of an id.
fn as_listed(service: &Json) -> Json {
    let id = text(service, "id").replace("/resourceGroups/", "/resourcegroups/");
    merged(service.clone(), &json!({"id": id}))
}

fn fill_defaults(service: &mut Json, name: &str) {
    fill(service, "properties.virtualNetworkType", "None");
    fill(service, "properties.publicNetworkAccess", "Enabled");
    fill(service, "properties.disableGateway", false);
    fill(service, "properties.notificationSenderEmail", "apimgmt-noreply@mail.windowsazure.com");
    let built_in = json!({
        "type": "Proxy",
        "hostName": format!("{name}.azure-api.net"),
        "defaultSslBinding": true,
        "certificateSource": "BuiltIn",
    });
    fill(service, "properties.hostnameConfigurations", json!([built_in]));
    // Certificates can be written, but never read.
    for list in ["properties.certificates", "properties.hostnameConfigurations"] {
        for fields in items_mut(service, list).iter_mut().filter_map(Json::as_object_mut) {
            for secret in ["encodedCertificate", "certificatePassword"] {
                fields.insert(secret.to_owned(), Json::Null);
            }
        }
    }
}
