//! Links `invokedynamic`. Each such instruction becomes a call of a static method of its own hidden class.

use super::{CallSite, LinkError, LinkResult, Linkage, Metadata, Origin, Site, Target};
use crate::indy::{self, IndyError};
use std::sync::Arc;

impl Metadata {
    /// A failure is kept too (JVMS 5.4.3), or each attempt would use up the id of a class.
    pub(super) fn link_dynamic(&mut self, site: Site) -> LinkResult<CallSite> {
        if let Some(known) = self.program.dynamic_sites.get(&site.position()) {
            return known.clone();
        }
        let call = self.define_call_site(site);
        self.program
            .dynamic_sites
            .insert(site.position(), call.clone());
        call
    }

    fn define_call_site(&mut self, site: Site) -> LinkResult<CallSite> {
        let caller = site.method.class;
        let mut name = format!("{}$$Lambda${}${}", caller.name, site.method.index, site.bci);
        // A hidden class resolves its own name to itself. If the program had a class of that name, the hidden class
        // and its caller would disagree on what a descriptor means, and could pass one class off as the other.
        while self.load(&name).is_ok() {
            name.push('$');
        }
        let file =
            indy::spin(&site.method.file, site.pool_index(), &name).map_err(
                |error| match error {
                    IndyError::Invalid(why) => Linkage::BootstrapMethod.with(why),
                    IndyError::Unsupported(what) => {
                        LinkError::Unsupported(format!("{what}, in {}", caller.java_name()))
                    }
                },
            )?;
        let named = self
            .define(Arc::new(file), Origin::Hidden(caller))
            .map_err(|error| match error {
                // The lambda's type is not an interface. In a JDK, the bootstrap method reports that.
                LinkError::Throw(Linkage::IncompatibleClassChange, why) => {
                    Linkage::BootstrapMethod.with(why)
                }
                other => other,
            })?;
        let entry = named
            .methods()
            .iter()
            .find(|method| method.is_static() && method.name() == indy::ENTRY);
        let resolved = *entry.expect("a call site's class has its entry");
        Ok(CallSite {
            target: Target::Static(resolved),
            named,
            resolved,
        })
    }
}
