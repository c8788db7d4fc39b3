//! What to tell somebody whose window does not open.

const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "Install a Vulkan or OpenGL driver. Mesa's also works without a graphics card:
  Debian, Ubuntu: sudo apt install mesa-vulkan-drivers libvulkan1
  Fedora:         sudo dnf install mesa-vulkan-drivers vulkan-loader"
} else {
    "Install or update the driver of your graphics card."
};

pub(crate) fn explain(error: &eframe::Error) -> String {
    let cause = match error {
        eframe::Error::Wgpu(error) => format!("no graphics driver works.\n{DRIVER_ADVICE}\nThe cause was: {error}"),
        // The parts before the last name the window library's source files.
        _ => format!("{}.", error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.')),
    };
    format!("cannot open the window: {cause}\nThe subcommands need no window; see `playout --help`.")
}
