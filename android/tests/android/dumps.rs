//! UI dumps, made up in the formats of `uiautomator` and of the agent.

use drover_android::adb::dump::Dump;
use drover_android::ui::{Ability, Bounds};

const XML: &str = r#"<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>
<hierarchy rotation="1">
  <node class="android.widget.FrameLayout" package="org.shop" bounds="[0,0][640,360]">
    <node class="android.widget.Button" resource-id="org.shop:id/pay" text="A &amp; B&#10;" clickable="true" bounds="[-4,1][9,9]" />
    <node class="android.widget.Button" clickable="true" enabled="false" checked="true" bounds="[0,0][9,9]" />
    <node class="android.widget.EditText" text="Name" hint="Name" bounds="[0,0][9,9]"></node>
    <node class="android.widget.EditText" text="Code" password="true" bounds="[0,0][9,9]" />
    <node class="android.widget.SeekBar" enabled="true" bounds="[0,0][9,9]" />
    <node class="android.widget.SeekBar" enabled="false" bounds="[0,0][9,9]" />
  </node>
  <node class="android.widget.FrameLayout" package="com.android.systemui" bounds="[0,0][640,20]" />
</hierarchy>"#;

#[test]
fn a_dump_gives_its_windows_and_what_their_widgets_can_do() {
    let Dump { windows, rotation } = Dump::read(XML).unwrap();
    let packages: Vec<_> = windows.iter().map(|window| &window.package).collect();
    assert_eq!(packages, ["org.shop", "com.android.systemui"]);
    let [_, pay, _, name, code, ..] = &windows[0].widgets[..] else { panic!("{windows:?}") };
    assert_eq!((rotation, &*pay.id, &*pay.text, pay.bounds), (1, "pay", "A & B\n", Bounds(-4, 1, 9, 9)));
    assert_eq!([&name.text, &name.hint, &code.text, &code.hint], ["", "Name", "Code", "Code"]);
    let [tap, edit, checked] = [Ability::Tap, Ability::Edit, Ability::Checked].map(|ability| ability as u8);
    let abilities: Vec<_> = windows[0].widgets.iter().map(|widget| widget.abilities).collect();
    assert_eq!(abilities, [0, tap, checked, edit, edit, tap, 0]);
}

#[test]
fn a_dump_that_is_cut_short_never_gives_a_part_of_a_window() {
    let whole = Dump::read(XML).unwrap().windows;
    for dump in (0..XML.len()).filter_map(|length| Dump::read(&XML[..length]).ok()) {
        assert!(whole.starts_with(&dump.windows));
    }
}
