fn main() -> std::process::ExitCode {
    playout::main()
}
