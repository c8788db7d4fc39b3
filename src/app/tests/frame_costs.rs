//! A benchmark, which lives here because the window is private. `docs/performance.md` has the command.

use std::time::Instant;

use super::editing::on_file;
use super::*;
use crate::app::message::Message;
use crate::testing::example;

impl Window {
    /// The median time of a frame up to its shapes, in milliseconds.
    fn frame_cost(&mut self, mut before_each: impl FnMut(&App, usize)) -> f64 {
        let frame = |number| {
            before_each(self.app(), number);
            let began = Instant::now();
            self.0.step();
            began.elapsed().as_secs_f64() * 1000.0
        };
        let mut times: Vec<f64> = (0..200).map(frame).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    }
}

#[test]
#[ignore = "a benchmark"]
fn frame_costs() {
    let small = Window::new().shows("312 states").frame_cost(|_, _| ());
    let (mut window, _, _folder) = on_file(&example("two-phase-commit").replace("\"N\": 3", "\"N\": 8"));
    let large = window.shows("of 1,745,408 states shown").frame_cost(|_, _| ());
    println!("a frame: {small:.1} ms on Car-to-X, {large:.1} ms on 1,745,408 states, ratio {:.2}", large / small);

    let (mut window, _, _folder) = on_file(super::stepping::ECHOES);
    window.choose("Who plays the system", "Random").click("Sequence tab");
    let scrub = |length: usize| move |app: &App, frame: usize| app.outbox.send(Message::Seek(frame * 7919 % length));
    (0..50).for_each(|_| _ = window.click("Superstep"));
    let short = window.shows("of 100").frame_cost(scrub(100));
    let long = window.press(Key::Home).press(Key::F6).shows("of 100,000").frame_cost(scrub(100_000));
    println!(
        "scrubbing with 200 instances: {short:.1} ms on 100 steps, {long:.1} ms on 100,000, ratio {:.2}",
        long / short
    );
}
