//! Finds the provider block that Terraform would give a resource, and evaluates it.

use std::sync::Arc;

use super::ModuleScope;
use super::memo::cycle;
use crate::hcl::Value;
use crate::problem::{Place, Problem};
use crate::provider::Provider;
use crate::setting::{Data, Setting};
use crate::source::config::{Module, ProviderName, invalid};

impl ModuleScope<'_, '_> {
    /// `user` is the block that asks for it.
    pub fn provider(self, name: &ProviderName, user: &Place) -> Arc<Provider> {
        let found = self
            .frame
            .providers
            .get(name.clone(), || self.enter(self.frame).find_provider(name, user));
        found.unwrap_or_else(|| self.unknown_provider(name, cycle(name, user)))
    }

    pub fn unknown_provider(self, name: &ProviderName, reason: Problem) -> Arc<Provider> {
        self.provider_with(name, Value::unknown(reason).to_setting(), None)
    }

    fn find_provider(self, name: &ProviderName, user: &Place) -> Arc<Provider> {
        let module = &self.tree().module;
        let caller = self.frame.caller.as_ref();
        // A block in a module that is also passed the provider only declares that it needs it.
        if let Some((caller, outer)) =
            caller.and_then(|caller| Some((caller, caller.call.providers.get(name)?)))
        {
            return self.enter(&caller.frame).provider(outer, &caller.call.place);
        }
        match (module.providers.get(name), caller) {
            (Some(block), _) => {
                let settings = self.body(&block.body, &block.place, |_| true).to_setting();
                self.provider_with(name, settings, Some(block.place.clone()))
            }
            _ if name.alias.is_some() => self.unknown_provider(
                name,
                invalid(&format!("There is no provider block for {name}"), user),
            ),
            (None, Some(caller)) => {
                let outer = inherited_name(&name.local, module, &caller.frame.tree.module);
                self.enter(&caller.frame).provider(&ProviderName::new(outer, None), user)
            }
            (None, None) => {
                self.provider_with(name, Setting::new(Data::Map(Default::default())), None)
            }
        }
    }

    fn provider_with(
        self,
        name: &ProviderName,
        settings: Setting,
        place: Option<Place>,
    ) -> Arc<Provider> {
        let inputs = self.evaluator.context.inputs;
        let profiles = || inputs.profiles.iter().rev();
        let own = profiles()
            .find(|(alias, _)| alias.as_ref().is_some_and(|alias| name.answers_to(alias)));
        let profile = own.or_else(|| profiles().find(|(alias, _)| alias.is_none()));
        Arc::new(Provider {
            label: name.to_string(),
            settings,
            place,
            dir: self.evaluator.dir().to_owned(),
            env: inputs.env.clone(),
            profile: profile.map(|(_, profile)| profile.clone()),
        })
    }
}

/// Modules share a provider by its source, whatever each calls it.
fn inherited_name<'m>(local: &'m str, child: &Module, parent: &'m Module) -> &'m str {
    let source = child.provider_sources.get(local);
    let same = parent.provider_sources.iter().filter(|(_, theirs)| Some(*theirs) == source);
    let configured = |name: &str| parent.providers.contains_key(&ProviderName::new(name, None));
    same.map(|(name, _)| name.as_str()).max_by_key(|name| configured(name)).unwrap_or(local)
}
