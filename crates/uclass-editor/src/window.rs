//! The editor's command line and its window.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use uclass::Objects;

use crate::Result;
use crate::editor::Editor;

const USAGE: &str = "Usage: editor [LEVEL]...

Opens levels from .toml, .ucb or .t3d files, or else starts a new one.";

/// Opens the editor's window on the levels that `arguments` name after the program, and returns when
/// that is closed.
///
/// `new_store` makes each store that the editor needs, so it is the place to register classes, to add
/// tables, and to set a [`Folder`](uclass::Folder) other than the working directory. The exit code is 0
/// for success, 1 if a level or the window cannot be opened, and 2 for wrong usage.
///
/// # Panics
/// On some systems, outside the main thread.
pub fn run(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    new_store: impl Fn() -> Box<Objects> + 'static,
) -> ExitCode {
    run_erased(arguments.into_iter().skip(1).map(Into::into).collect(), Box::new(new_store))
}

fn run_erased(arguments: Vec<OsString>, new_store: Box<dyn Fn() -> Box<Objects>>) -> ExitCode {
    if let Some(flag) = arguments.iter().find(|it| it.as_encoded_bytes().starts_with(b"-")) {
        if flag == "--help" || flag == "-h" {
            println!("{USAGE}");
            return ExitCode::SUCCESS;
        }
        eprintln!("error: there is no option `{}`\n\n{USAGE}", flag.display());
        return ExitCode::from(2);
    }
    let levels = Vec::from_iter(arguments.into_iter().map(PathBuf::from));
    match Editor::new(new_store, &levels).map_err(Into::into).and_then(show) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

struct Window(Editor);

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.0.show(ui);
    }
}

fn show(editor: Editor) -> Result {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 760.0])
        .with_min_inner_size([900.0, 520.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    let start: eframe::AppCreator = Box::new(|context| {
        raise_contrast(&context.egui_ctx);
        Ok(Box::new(Window(editor)))
    });
    let outcome = eframe::run_native("uclass editor", options, start);
    outcome.map_err(|error| format!("error: cannot open a window: {error}").into())
}

/// egui's dark theme is too dim for a day of reading small labels.
fn raise_contrast(context: &egui::Context) {
    context.style_mut_of(egui::Theme::Dark, |style| {
        let widgets = &mut style.visuals.widgets;
        widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(195);
        widgets.inactive.fg_stroke.color = egui::Color32::from_gray(220);
        style.visuals.error_fg_color = egui::Color32::from_rgb(255, 125, 115);
        style.visuals.weak_text_alpha = 0.7;
    });
}
