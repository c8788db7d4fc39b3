//! Charts as lists of egui shapes, which go to the screen or to an SVG file alike.

use std::io::{self, Write};

use egui::epaint::{ColorMode, PathStroke, TextShape};
use egui::{Align2, Color32, FontId, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, vec2};

use crate::theme::Palette;

pub(crate) struct Drawing<'a> {
    context: &'a egui::Context,
    pub shapes: Vec<Shape>,
}

impl<'a> Drawing<'a> {
    pub fn new(context: &'a egui::Context) -> Self {
        Self { context, shapes: Vec::new() }
    }

    pub fn context(&self) -> &'a egui::Context {
        self.context
    }

    pub fn measure(&self, text: &str, font: FontId) -> Vec2 {
        self.context.fonts_mut(|fonts| fonts.layout_no_wrap(text.to_owned(), font, Color32::PLACEHOLDER)).size()
    }

    pub fn text(&mut self, at: Pos2, anchor: Align2, text: &str, font: FontId, colour: Color32) -> Rect {
        let galley = self.context.fonts_mut(|fonts| fonts.layout_no_wrap(text.to_owned(), font, colour));
        let rect = anchor.anchor_size(at, galley.size());
        self.shapes.push(Shape::galley(rect.min, galley, colour));
        rect
    }

    /// Text on a patch that hides the lines behind it.
    pub fn label(&mut self, at: Pos2, anchor: Align2, text: &str, font: FontId, [colour, patch]: [Color32; 2]) -> Rect {
        let rect = anchor.anchor_size(at, self.measure(text, font.clone()));
        self.shapes.push(Shape::rect_filled(rect.expand2(vec2(2.0, 0.0)), 2.0, patch));
        self.text(at, anchor, text, font, colour)
    }

    pub fn rect(&mut self, rect: Rect, rounding: f32, fill: Color32, stroke: Stroke) {
        self.shapes.push(egui::epaint::RectShape::new(rect, rounding, fill, stroke, StrokeKind::Middle).into());
    }

    pub fn line(&mut self, points: &[Pos2], stroke: Stroke, is_dashed: bool) {
        if is_dashed {
            self.shapes.extend(Shape::dashed_line(points, stroke, 5.0, 3.0));
        } else {
            self.shapes.push(Shape::line(points.to_vec(), stroke));
        }
    }

    pub fn arrow(&mut self, points: &[Pos2], stroke: Stroke, is_dashed: bool, head: f32) {
        let Some(&tip) = points.last() else { return };
        let Some(&tail) = points.iter().rev().find(|point| point.distance(tip) >= head * 0.7).or(points.first()) else {
            return;
        };
        let back = (tail - tip).normalized() * head;
        self.line(&[&points[..points.len() - 1], &[tip + back * 0.5]].concat(), stroke, is_dashed);
        self.shapes.push(Shape::convex_polygon(
            vec![tip, tip + back + back.rot90() * 0.42, tip + back - back.rot90() * 0.42],
            stroke.color,
            Stroke::NONE,
        ));
    }
}

pub(crate) fn write_svg(
    out: &mut dyn Write,
    frame: Rect,
    palette: Palette,
    shapes: impl IntoIterator<Item = Shape>,
) -> io::Result<()> {
    let (Pos2 { x, y }, Vec2 { x: width, y: height }) = (frame.min, frame.size());
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="{x} {y} {width} {height}" width="{width}" height="{height}" font-family="Inter, sans-serif">"#
    )?;
    write_shape(out, &Shape::rect_filled(frame, 0.0, palette.canvas))?;
    shapes.into_iter().try_for_each(|shape| write_shape(out, &shape))?;
    writeln!(out, "</svg>")
}

fn write_shape(out: &mut dyn Write, shape: &Shape) -> io::Result<()> {
    let style = |fill: Color32, stroke: Stroke| {
        format!(r#"fill="{}" stroke="{}" stroke-width="{}""#, colour(fill), colour(stroke.color), stroke.width)
    };
    let path = |out: &mut dyn Write, tag: &str, points: &[Pos2], fill, stroke| {
        let points: Vec<String> = points.iter().map(|point| format!("{:.1},{:.1}", point.x, point.y)).collect();
        writeln!(out, r#"<{tag} points="{}" {}/>"#, points.join(" "), style(fill, stroke))
    };
    match shape {
        Shape::Vec(shapes) => shapes.iter().try_for_each(|shape| write_shape(out, shape)),
        Shape::LineSegment { points, stroke } => path(out, "polyline", points, Color32::TRANSPARENT, *stroke),
        Shape::Path(it) => {
            let PathStroke { width, color: ColorMode::Solid(color), .. } = it.stroke else { return Ok(()) };
            path(out, if it.closed { "polygon" } else { "polyline" }, &it.points, it.fill, Stroke { width, color })
        }
        Shape::Rect(it) => {
            let (Pos2 { x, y }, Vec2 { x: width, y: height }, radius) =
                (it.rect.min, it.rect.size(), it.corner_radius.nw);
            writeln!(
                out,
                r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" rx="{radius}" {}/>"#,
                style(it.fill, it.stroke)
            )
        }
        Shape::Text(text) => write_text(out, text),
        _ => Ok(()),
    }
}

fn write_text(out: &mut dyn Write, text: &TextShape) -> io::Result<()> {
    let size = text.galley.job.sections.first().map_or(12.0, |section| section.format.font_id.size);
    for row in &text.galley.rows {
        // The icons are private-use characters of a font that the reader will not have.
        let line: String = row
            .text()
            .chars()
            .filter(|letter| !letter.is_control() && !('\u{e000}'..='\u{f8ff}').contains(letter))
            .collect();
        let escaped = html_escape::encode_text(line.trim());
        let middle = text.pos + row.rect().center().to_vec2();
        let (x, y, fill) = (middle.x, middle.y + size * 0.35, colour(text.fallback_color));
        writeln!(
            out,
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="middle" fill="{fill}">{escaped}</text>"#
        )?;
    }
    Ok(())
}

fn colour(colour: Color32) -> String {
    if colour.a() == 0 { "none".to_owned() } else { format!("#{:02x}{:02x}{:02x}", colour.r(), colour.g(), colour.b()) }
}
