//! A class shaped like the settings in an Unreal project's `DefaultInput.ini`.
//!
//! Its package is `Engine`, so it reads the section `[/Script/Engine.InputSettings]`. The fight has
//! no player, so only reflection touches most of these fields.

use uclass::prelude::*;

#[derive(UClass, Default)]
#[uclass(package = "Engine")]
pub struct InputSettings {
    #[uproperty(config)]
    action_mappings: Vec<ActionMapping>,
    #[uproperty(config)]
    axis_mappings: Vec<AxisMapping>,
    #[uproperty(config)]
    axis_config: Vec<AxisConfig>,
    #[uproperty(config)]
    console_keys: Vec<Name>,
    #[uproperty(config)]
    console_key: Name,
    #[uproperty(config)]
    alt_enter_toggles_fullscreen: bool,
    #[uproperty(config)]
    f11_toggles_fullscreen: bool,
    #[uproperty(config)]
    use_mouse_for_touch: bool,
    #[uproperty(config)]
    enable_mouse_smoothing: bool,
    #[uproperty(config)]
    capture_mouse_on_launch: bool,
    #[uproperty(config)]
    default_viewport_mouse_lock: bool,
    #[uproperty(config)]
    default_viewport_mouse_capture_mode: Name,
    #[uproperty(config)]
    default_viewport_mouse_lock_mode: Name,
    #[uproperty(config)]
    double_click_time: f32,
    #[uproperty(config)]
    enable_fov_scaling: bool,
    #[uproperty(config)]
    fov_scale: f32,
    #[uproperty(config)]
    always_show_touch_interface: bool,
    #[uproperty(config)]
    show_console_on_four_finger_tap: bool,
    #[uproperty(config)]
    enable_gesture_recognizer: bool,
    #[uproperty(config)]
    use_autocorrect: bool,
    #[uproperty(config)]
    default_touch_interface: Soft,
}

impl InputSettings {
    pub fn summary(&self) -> String {
        let (actions, axes) = (self.action_mappings.len(), self.axis_mappings.len());
        format!("{actions} action mappings, {axes} axis mappings")
    }
}

/// `(ActionName="Jump",bShift=False,Key=SpaceBar)`
#[derive(Property, Clone)]
struct ActionMapping {
    action_name: Name,
    key: Name,
    shift: bool,
    ctrl: bool,
    alt: bool,
    cmd: bool,
}

/// `(AxisName="MoveForward",Scale=-1.0,Key=S)`
#[derive(Property, Clone)]
struct AxisMapping {
    axis_name: Name,
    key: Name,
    scale: f32,
}

/// `(AxisKeyName="MouseX",AxisProperties=(Sensitivity=0.07))`
#[derive(Property, Clone)]
struct AxisConfig {
    axis_key_name: Name,
    axis_properties: AxisProperties,
}

#[derive(Property, Clone)]
struct AxisProperties {
    dead_zone: f32,
    sensitivity: f32,
    exponent: f32,
    invert: bool,
}
