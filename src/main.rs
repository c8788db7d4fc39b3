/// Each job of the window is held to its own memory.
#[global_allocator]
static ALLOCATOR: playout::CountingAllocator = playout::CountingAllocator;

fn main() -> std::process::ExitCode {
    playout::main()
}
