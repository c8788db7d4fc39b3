//! Fonts, colours and spacing. Each meaning has one colour everywhere, and an icon or word beside it.

use std::sync::Arc;

use egui::{Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, TextStyle, Theme, vec2};
use service::Outcome;
use service::engine::{Kind, SyncKind};
use service::game::GameValue;
use service::play::Rating;
use service::spec::Side;

pub(crate) use egui_phosphor::regular as icon;

pub(crate) const GAP: f32 = 8.0;
pub(crate) const ROW: f32 = 22.0;
pub(crate) const ROUND: f32 = 4.0;
/// The opacity of what has no bearing on the violation.
pub(crate) const DIMMED: f32 = 0.55;

#[derive(Clone, Copy)]
pub(crate) struct Palette {
    pub canvas: Color32,
    pub panel: Color32,
    pub raised: Color32,
    pub border: Color32,
    pub text: Color32,
    pub weak: Color32,
    pub accent: Color32,
    pub requested: Color32,
    pub waited: Color32,
    pub blocked: Color32,
    pub violated: Color32,
    pub system: Color32,
    pub environment: Color32,
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

// The hues follow Okabe and Ito's set for colour-blind readers.
const DARK: Palette = Palette {
    canvas: rgb(0x111317),
    panel: rgb(0x191c21),
    raised: rgb(0x272b33),
    border: rgb(0x31363f),
    text: rgb(0xdde1e8),
    weak: rgb(0x939bab),
    accent: rgb(0x8fa6ff),
    requested: rgb(0x45cba0),
    waited: rgb(0xdcd060),
    blocked: rgb(0xf0a045),
    violated: rgb(0xff7266),
    system: rgb(0x62b8f0),
    environment: rgb(0xdb93c6),
};

const LIGHT: Palette = Palette {
    canvas: rgb(0xffffff),
    panel: rgb(0xf5f6f8),
    raised: rgb(0xe4e7ec),
    border: rgb(0xd3d7df),
    text: rgb(0x1d2129),
    weak: rgb(0x5f6877),
    accent: rgb(0x3f56d0),
    requested: rgb(0x00795a),
    waited: rgb(0x776a00),
    blocked: rgb(0xa85a00),
    violated: rgb(0xc4301f),
    system: rgb(0x0068a8),
    environment: rgb(0xa03f82),
};

/// An icon, a word and a colour for one meaning.
#[derive(Clone, Copy)]
pub(crate) struct Sign {
    pub icon: &'static str,
    pub word: &'static str,
    pub colour: Color32,
}

const fn sign(icon: &'static str, word: &'static str, colour: Color32) -> Sign {
    Sign { icon, word, colour }
}

impl Palette {
    pub fn of(ui: &egui::Ui) -> Self {
        Self::for_theme(ui.ctx().theme())
    }

    pub fn for_theme(theme: Theme) -> Self {
        if theme == Theme::Dark { DARK } else { LIGHT }
    }

    /// A background that a text of this colour can be read on.
    pub fn wash(&self, colour: Color32, strength: f32) -> Color32 {
        self.canvas.lerp_to_gamma(colour, strength)
    }

    /// Green means proved, and nothing less.
    pub fn outcome(&self, outcome: &Outcome) -> Color32 {
        match outcome {
            Outcome::Proved => self.requested,
            Outcome::Refuted => self.violated,
            Outcome::Undecided(_) => self.blocked,
            Outcome::Reported => self.text,
        }
    }

    pub fn side(&self, side: Side) -> Sign {
        match side {
            Side::System => sign(icon::CPU, "System", self.system),
            Side::Environment => sign(icon::GLOBE_SIMPLE, "Environment", self.environment),
        }
    }

    pub fn sync_kind(&self, sync_kind: SyncKind) -> Sign {
        match sync_kind {
            SyncKind::Request { .. } => sign(icon::PAPER_PLANE_RIGHT, "requests", self.requested),
            SyncKind::Wait => sign(icon::HOURGLASS, "waits for", self.waited),
            SyncKind::Block => sign(icon::PROHIBIT, "blocks", self.blocked),
            SyncKind::OutOfOrder => sign(icon::PROHIBIT, "strictly blocks", self.blocked),
            SyncKind::Counted => sign(icon::TIMER, "counts", self.weak),
            SyncKind::Interrupt => sign(icon::SIGN_OUT, "is interrupted by", self.weak),
            SyncKind::Trigger => sign(icon::LIGHTNING, "is triggered by", self.weak),
        }
    }

    pub fn kind(&self, kind: Kind) -> Sign {
        let icon = match kind {
            Kind::Deadlock => icon::LOCK_SIMPLE,
            Kind::Liveness => icon::HOURGLASS_LOW,
            Kind::Divergence => icon::INFINITY,
            Kind::Error => icon::BUG,
            Kind::Assumption => icon::INFO,
            _ => icon::WARNING_OCTAGON,
        };
        sign(icon, kind.name(), if kind.is_defect() { self.violated } else { self.weak })
    }

    /// A lookahead cannot tell that an event wins, so it is never green.
    pub fn rating(&self, rating: Rating) -> Sign {
        match rating {
            Rating::Safe => sign(icon::SHIELD, "safe so far", self.weak),
            Rating::Avoidable => sign(icon::SHIELD, "not doomed so far", self.weak),
            Rating::Risky => sign(icon::WARNING, "risky", self.weak),
            Rating::Unknown => self.game_value(GameValue::Unknown),
            Rating::Doomed(_) => self.game_value(GameValue::Doomed(0)),
        }
    }

    pub fn game_value(&self, game_value: GameValue) -> Sign {
        match game_value {
            GameValue::Winning => sign(icon::SHIELD_CHECK, "winning", self.requested),
            GameValue::Losing => sign(icon::HOURGLASS_LOW, "losing", self.blocked),
            GameValue::Doomed(_) => sign(icon::SKULL, "doomed", self.violated),
            GameValue::Unknown => sign(icon::QUESTION, "unknown", self.weak),
        }
    }
}

pub(crate) fn body() -> FontId {
    FontId::proportional(13.0)
}

pub(crate) fn small() -> FontId {
    FontId::proportional(11.5)
}

pub(crate) fn strong() -> FontId {
    FontId::new(13.0, FontFamily::Name("strong".into()))
}

pub(crate) fn code() -> FontId {
    FontId::monospace(12.0)
}

pub(crate) fn install(context: &egui::Context, bundle: &crate::Bundle) {
    context.set_fonts(fonts(bundle));
    for (theme, palette) in [(Theme::Dark, DARK), (Theme::Light, LIGHT)] {
        context.style_mut_of(theme, |style| restyle(style, palette));
    }
}

fn fonts(bundle: &crate::Bundle) -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let files: [(&str, &[u8]); 4] = [
        ("regular", bundle.regular_font),
        ("strong", bundle.strong_font),
        ("code", bundle.code_font),
        ("icons", egui_phosphor::Variant::Regular.font_bytes()),
    ];
    fonts.font_data.extend(files.map(|(name, bytes)| (name.to_owned(), Arc::new(FontData::from_static(bytes)))));
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (family, first) in
        [(FontFamily::Proportional, "regular"), (strong().family, "strong"), (FontFamily::Monospace, "code")]
    {
        fonts
            .families
            .insert(family, [first, "icons"].map(str::to_owned).into_iter().chain(fallbacks.clone()).collect());
    }
    fonts
}

fn restyle(style: &mut egui::Style, palette: Palette) {
    let styles = [TextStyle::Body, TextStyle::Button, TextStyle::Small, TextStyle::Heading, TextStyle::Monospace];
    style.text_styles =
        styles.into_iter().zip([body(), body(), small(), FontId { size: 16.0, ..strong() }, code()]).collect();
    style.spacing.item_spacing = vec2(6.0, 4.0);
    style.spacing.button_padding = vec2(7.0, 3.0);
    style.spacing.interact_size = vec2(28.0, ROW);
    style.spacing.tooltip_width = 480.0;
    style.spacing.scroll.dormant_handle_opacity = 0.35;
    style.spacing.scroll.floating_allocated_width = 5.0;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.25;
    let visuals = &mut style.visuals;
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
        (palette.panel, palette.panel, palette.canvas);
    (visuals.weak_text_color, visuals.hyperlink_color, visuals.error_fg_color) =
        (Some(palette.weak), palette.accent, palette.violated);
    visuals.window_stroke = Stroke::new(1.0, palette.border);
    visuals.selection.bg_fill = palette.wash(palette.accent, 0.3);
    visuals.selection.stroke = Stroke::new(1.0, palette.text);
    // A blinking cursor would keep an idle window awake.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    let fills = [
        (&mut widgets.noninteractive, palette.panel),
        (&mut widgets.inactive, palette.raised),
        (&mut widgets.open, palette.border),
        (&mut widgets.hovered, palette.border),
        (&mut widgets.active, palette.wash(palette.accent, 0.4)),
    ];
    for (widget, fill) in fills {
        (widget.bg_fill, widget.weak_bg_fill, widget.expansion) = (fill, fill, 0.0);
        (widget.fg_stroke.color, widget.bg_stroke.color) = (palette.text, palette.border);
        widget.corner_radius = CornerRadius::from(ROUND);
    }
}
