//! The logic of the fuzz targets, without libFuzzer.

mod custom_vm;
mod search;
mod targets;

use jitfuzz_oracle::private::{Campaign, Fuzzer, SearchOptions};
use jitfuzz_oracle::{Plan, Settings, Target};

fn fuzzer_with(target: Target, plan: Plan, search: SearchOptions) -> Fuzzer {
    let campaign = Campaign::new(Settings::new(plan, "target".into()), "unused".into());
    Fuzzer::start(target, campaign, search).unwrap()
}

fn fuzzer(target: Target, plan: Plan) -> Fuzzer {
    fuzzer_with(target, plan, SearchOptions::default())
}
