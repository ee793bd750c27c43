format: 1
test: moves the worker to 64 bits
playbook: azure-function-app-64-bit
config: { name: app, site_config: [{ use_32_bit_worker: false }] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
read: { get: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/config/web }
response: { properties: { use32BitWorkerProcess: true } }
expect:
  status: repair
  risks: [restart, traffic]
  changes: [{ path: properties.use32BitWorkerProcess, live: true, wanted: false }]
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/config/web
    body: { properties: { use32BitWorkerProcess: false } }
    then: { properties: { use32BitWorkerProcess: false } }
---
format: 1
test: accepts a 64-bit worker
playbook: azure-function-app-64-bit
config: { name: app, site_config: [{ use_32_bit_worker: false }] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
response: { properties: { use32BitWorkerProcess: false } }
expect: { status: in_sync }
---
format: 1
test: leaves a move to 32 bits to Terraform
playbook: azure-function-app-64-bit
config: { name: app, site_config: [{ use_32_bit_worker: true }] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
response: { properties: { use32BitWorkerProcess: false } }
expect: { status: skipped }
---
format: 1
test: does not act on the default
playbook: azure-function-app-64-bit
resource: azurerm_linux_function_app
config: { name: app, site_config: [{}] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
response: { properties: { use32BitWorkerProcess: true } }
expect: { status: skipped }
---
format: 1
test: keeps an app always on
playbook: azure-function-app-64-bit
config: { name: app, site_config: [{ use_32_bit_worker: false }] }
state: { name: app, id: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app }
response: { properties: { use32BitWorkerProcess: true, alwaysOn: true } }
expect: { status: repair, risks: [restart, traffic] }
writes:
  - patch: /subscriptions/s/resourceGroups/RG/providers/Microsoft.Web/sites/app/config/web
    body: { properties: { use32BitWorkerProcess: false, alwaysOn: true } }
    then: { properties: { use32BitWorkerProcess: false } }
