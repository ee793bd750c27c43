format: 1
test: turns always_on on
playbook: azure-web-app-always-on
config: { name: app, site_config: [{ always_on: true }] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
read: { get: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/config/web }
response: { properties: { alwaysOn: false, linuxFxVersion: "NODE|20-lts" } }
expect:
  status: repair
  risks: [restart]
  changes: [{ path: properties.alwaysOn, live: false, wanted: true }]
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/config/web
    body: { properties: { alwaysOn: true } }
    then: { properties: { alwaysOn: true } }
---
format: 1
test: turns it off in a slot
playbook: azure-web-app-always-on
resource: azurerm_linux_web_app_slot
config: { name: staging, site_config: [{ always_on: false }] }
state:
  name: staging
  id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/slots/staging
read:
  get: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/slots/staging/config/web
response: { properties: { alwaysOn: true, linuxFxVersion: "NODE|20-lts" } }
expect: { status: repair, risks: [restart, traffic], reason: unloaded when idle }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/slots/staging/config/web
    body: { properties: { alwaysOn: false } }
    then: { properties: { alwaysOn: false } }
---
format: 1
test: accepts an app that matches
playbook: azure-web-app-always-on
config: { name: app, site_config: [{ always_on: true }] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
response: { properties: { alwaysOn: true, linuxFxVersion: "NODE|20-lts" } }
expect: { status: in_sync }
---
format: 1
test: does not act on the default
playbook: azure-web-app-always-on
config: { name: app, site_config: [{}] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
response: { properties: { alwaysOn: false, linuxFxVersion: "NODE|20-lts" } }
expect: { status: skipped }
