fn main() -> std::process::ExitCode {
    drover_coordinator::main::<drover_coordinator::kind::Kind>()
}
