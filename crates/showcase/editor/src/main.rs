//! The editor's window.

use std::path::PathBuf;
use std::process::ExitCode;

use editor::{Document, Editor};

const USAGE: &str = "Usage: editor [FILE]

Edits a level from a .toml, .ucb or .t3d file, or else the arena's.";

struct Window(Editor);

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

/// egui's dark theme is too dim for a day of reading small labels.
fn raise_contrast(context: &egui::Context) {
    context.style_mut_of(egui::Theme::Dark, |style| {
        let widgets = &mut style.visuals.widgets;
        widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(195);
        widgets.inactive.fg_stroke.color = egui::Color32::from_gray(220);
        style.visuals.weak_text_alpha = 0.7;
    });
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let path = match &arguments[..] {
        [] => arena::level_path(),
        [flag] if flag == "--help" || flag == "-h" => {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        [file] if !file.as_encoded_bytes().starts_with(b"-") => PathBuf::from(file),
        _ => {
            eprintln!("error: expected one file at most\n\n{USAGE}");
            return ExitCode::from(2);
        }
    };
    let outcome = Document::open(&path).and_then(|document| {
        let viewport = egui::ViewportBuilder::default()
            .with_inner_size([1280.0, 760.0])
            .with_min_inner_size([820.0, 480.0]);
        let options = eframe::NativeOptions { viewport, ..Default::default() };
        let window = Box::new(Window(Editor::new(document)));
        eframe::run_native(
            "uclass editor",
            options,
            Box::new(|context| {
                raise_contrast(&context.egui_ctx);
                Ok(window)
            }),
        )
        .map_err(|error| format!("cannot open a window: {error}").into())
    });
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
