//! A spec's picture as SVG.

use std::io::{self, Write};

use checker::engine::Picture;
use html_escape::encode_text as text;
use language::{COLOURS, Outline};

/// The part of the plane that is shown. It is the same for all steps of a run, so that the scale stays put.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    corner: [f32; 2],
    size: [f32; 2],
}

impl Extent {
    pub fn of(pictures: &[Picture]) -> Option<Self> {
        let corners = pictures.iter().flat_map(|it| &it.marks).map(|it| it.corners());
        let [low, high] = corners.reduce(|[low, high], [min, max]| {
            [[0, 1].map(|axis| low[axis].min(min[axis])), [0, 1].map(|axis| high[axis].max(max[axis]))]
        })?;
        // Text reaches beyond its figure.
        let margin = 0.06 * (high[0] - low[0]).max(high[1] - low[1]).max(10.0);
        Some(Self { corner: low.map(|it| it - margin), size: [0, 1].map(|axis| high[axis] - low[axis] + 2.0 * margin) })
    }
}

pub(super) fn write(out: &mut dyn Write, picture: &Picture, extent: Extent, involved: &[usize]) -> io::Result<()> {
    let Extent { corner: [left, top], size: [wide, high] } = extent;
    let font = (wide / 36.0).max(high / 26.0);
    write!(out, r#"<svg role="img" viewBox="{left:.1} {top:.1} {wide:.1} {high:.1}" font-size="{font:.2}">"#)?;
    for mark in &picture.marks {
        let (class, colour) = match mark.object {
            Some(object) if involved.contains(&object) => ("involved", "red"),
            Some(_) => ("object", COLOURS[mark.colour]),
            None => ("scenery", COLOURS[mark.colour]),
        };
        write!(out, r#"<g class="{class}" style="color: var(--{colour})">"#)?;
        let ([x, y], [width, height], [low, high]) = (mark.place, mark.size, mark.corners());
        match mark.outline {
            Outline::Box => {
                write!(out, r#"<rect x="{:.1}" y="{:.1}" width="{width}" height="{height}"/>"#, low[0], low[1])?;
            }
            Outline::Circle => write!(out, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{}"/>"#, width / 2.0)?,
            Outline::Line => {
                write!(out, r#"<line x1="{x:.1}" y1="{y:.1}" x2="{:.1}" y2="{:.1}"/>"#, x + width, y + height)?;
            }
            Outline::Label => {}
        }
        if !mark.text.is_empty() {
            let [x, y] = [0, 1].map(|axis| low[axis].midpoint(high[axis]));
            write!(out, r#"<text x="{x:.1}" y="{y:.1}">{}</text>"#, text(&mark.text))?;
        }
        write!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}
