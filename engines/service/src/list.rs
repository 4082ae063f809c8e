//! `coord service list`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use drover_common::engine::Stop;
use drover_common::refuse;
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use serde_json::json;

use crate::care::is_hazard;
use crate::interface::{Method, Service};
use crate::phone::Phone;
use crate::process_map;
use crate::value::{Maker, Shapes};

/// A proxy may refuse some arguments, such as an array of another length than it is declared with.
const REHEARSALS: usize = 8;

#[derive(clap::Args)]
pub struct List {
    /// A rooted device. None of its services' methods is called
    #[arg(long, value_name = "SERIAL")]
    device: String,

    /// List only these, with their methods
    #[arg(long, value_name = "NAME")]
    service: Vec<String>,

    /// Chizpurfle's service_process_name.map, which overrides what the device says
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,

    /// Build arguments for each method without calling it, and say where that fails
    #[arg(long)]
    check_arguments: bool,

    /// Also write Chizpurfle's all_services_interfaces_in_binder.json to this file
    #[arg(long, value_name = "FILE")]
    pub chizpurfle: Option<PathBuf>,
}

#[derive(Serialize)]
#[serde(transparent)]
pub struct Listing {
    services: Vec<Listed>,
    #[serde(skip)]
    shows_methods: bool,
    #[serde(skip)]
    is_checked: bool,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    interface: Option<String>,
    process: Option<String>,
    java: bool,
    methods: Vec<ListedMethod>,
}

#[derive(Serialize)]
struct ListedMethod {
    name: String,
    parameters: Vec<String>,
    returns: String,
    hazard: bool,
    /// Why its arguments cannot be built, if that was checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    objection: Option<String>,
}

impl List {
    pub fn run(&self) -> Result<Listing> {
        let mut processes = process_map::read(self.map.as_deref())?;
        let (mut phone, mut shapes) = (Phone::connect(&self.device, &Stop::default())?, Shapes::default());
        let all = phone.service_names()?;
        if let Some(unknown) = self.service.iter().find(|name| !all.contains(name)) {
            refuse!("{} has no service {unknown}", self.device);
        }
        let mut services = Vec::new();
        for name in all.iter().filter(|name| self.service.is_empty() || self.service.contains(name)).sorted()
        {
            let Service { name, interface, process, is_java, methods } = phone.service(name)?;
            let mut listed = |method: &Method| {
                let check = self.check_arguments.then(|| objection(&name, method, &mut shapes, &mut phone));
                anyhow::Ok(ListedMethod {
                    name: method.name().to_owned(),
                    parameters: method.declared_parameters().map(str::to_owned).collect(),
                    returns: method.returns.to_string(),
                    hazard: is_hazard(&name, method.name()),
                    objection: check.transpose()?.flatten(),
                })
            };
            let methods = methods.iter().map(&mut listed).try_collect()?;
            services.push(Listed {
                process: processes.remove(&name).or(process),
                name,
                interface,
                java: is_java,
                methods,
            });
        }
        Ok(Listing { services, shows_methods: !self.service.is_empty(), is_checked: self.check_arguments })
    }
}

/// There is none if the method's own proxy puts a call in a parcel in which no argument is null.
fn objection(
    service: &str,
    method: &Method,
    shapes: &mut Shapes,
    phone: &mut Phone,
) -> Result<Option<String>> {
    for parameter in &method.member.parameters {
        shapes.learn(parameter, phone)?;
        if let Some(objection) = shapes.objection_to(parameter) {
            return Ok(Some(objection));
        }
    }
    let (mut rng, mut objection) = (ChaCha8Rng::seed_from_u64(0), None);
    for attempt in 0..REHEARSALS {
        phone.open(service, Duration::ZERO, false)?;
        objection = phone.rehearse(&Maker::new(shapes, None, &mut rng).attempt(&method.member, attempt))?;
        if objection.is_none() {
            break;
        }
    }
    Ok(objection)
}

impl Listing {
    pub fn for_chizpurfle(&self) -> serde_json::Value {
        let method = |method: &ListedMethod| json!({ "name": method.name, "parameters": method.parameters.iter().map(|of| class_name(of)).collect_vec() });
        let service = |service: &Listed| match &service.interface {
            None => json!({ "name": service.name }),
            Some(interface) => json!({
                "name": service.name,
                "interface": interface,
                "type": if service.java { "java" } else { "c" },
                "methods": service.methods.iter().map(method).collect_vec(),
            }),
        };
        self.services.iter().map(service).collect()
    }
}

/// As `Class.getName` gives it.
fn class_name(of: &str) -> String {
    let Some(item) = of.strip_suffix("[]") else { return of.to_owned() };
    match item.parse::<crate::value::Primitive>() {
        Ok(primitive) => format!("[{}", char::from(primitive as u8)),
        Err(_) if item.ends_with("[]") => format!("[{}", class_name(item)),
        Err(_) => format!("[L{item};"),
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let width = self.services.iter().map(|service| service.name.len()).max().unwrap_or(0);
        for Listed { name, interface, process, java, methods } in &self.services {
            let Some(interface) = interface else {
                writeln!(f, "{name:width$}  does not answer")?;
                continue;
            };
            let count = if *java { format!("{} methods", methods.len()) } else { "native".to_owned() };
            writeln!(
                f,
                "{name:width$}  {interface}, {count}, in {}",
                process.as_deref().unwrap_or("an unknown process")
            )?;
            for method in methods.iter().filter(|method| self.shows_methods || method.objection.is_some()) {
                let hazard = if method.hazard { "  (a hazard: skipped unless listed)" } else { "" };
                writeln!(
                    f,
                    "    {} {}({}){hazard}",
                    method.returns,
                    method.name,
                    method.parameters.join(", ")
                )?;
                method
                    .objection
                    .iter()
                    .try_for_each(|objection| writeln!(f, "        cannot build {objection}"))?;
            }
        }
        if self.is_checked {
            let methods = self.services.iter().flat_map(|service| &service.methods).collect_vec();
            let built = methods.iter().filter(|method| method.objection.is_none()).count();
            writeln!(f, "Arguments can be built for {built} of {} methods.", methods.len())?;
        }
        Ok(())
    }
}
