//! A debugger for scenario specifications: look at all the failing traces, and not just one.
//!
//! The window is the product. This library gives scripts the same method: explore a spec, pick a group of violations,
//! filter its traces, and see what they share and where they differ.
//!
//! ```
//! use playout::{Config, Spec};
//!
//! let spec = Spec::read("specs/car-to-x.ron")?;
//! let config = Config::new().disable("DriverObeysStopSignal").disable("ObstacleReleasesWaitingCar");
//! let analysis = spec.explore(&config)?;
//!
//! // Pick the collisions that carB1 causes.
//! let groups = analysis.groups();
//! let group = groups.iter().find(|it| it.event.as_deref() == Some("env -> carB1.passingObstacle()")).unwrap();
//! let collisions = analysis.traces_of(group)?;
//! assert_eq!(collisions.count(), Some(3640.into()));
//!
//! // Two cars are enough to collide. Their traces fall into two classes, and in each a stopped car drove on.
//! let two_cars = collisions.without("* -> carA2.*")?;
//! assert_eq!(two_cars.common()?.len(), 8);
//! let classes = two_cars.hide("showGo; showStop")?.complements()?;
//! assert_eq!(classes[0].0, ["obstacle -> carA1.allowPassage()", "obstacle -> carB1.disallowPassage()"]);
//! assert_eq!((&classes[0].1, &classes[1].1), (&6.into(), &4.into()));
//!
//! // A filter of your own is a small automaton: here, no car was ever stopped.
//! let nobody_stopped = collisions.keep(false, |&seen, event| seen || event.contains("disallow"), |&seen| !seen)?;
//! assert_eq!(nobody_stopped.count(), Some(0.into()));
//! # Ok::<(), playout::Error>(())
//! ```
//!
//! It also checks specs that are too large to explore ([`Spec::check`]), steps ([`Spec::start`]),
//! judges logs ([`Spec::judge`]), keeps any call within [`Limits`], and has `assert_`
//! methods for your own tests:
//!
//! ```
//! # use playout::{Config, Kind, Spec};
//! let spec = Spec::read("specs/car-to-x.ron")?;
//! spec.explore(&Config::new())?.assert_sound();
//! spec.explore(&Config::new().disable("DriverObeysStopSignal"))?.assert_violates(Kind::Safety, "NoCollision");
//! # Ok::<(), playout::Error>(())
//! ```

pub use service::api::*;
