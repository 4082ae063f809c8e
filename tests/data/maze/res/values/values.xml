<resources>
  <string name="settings">Settings</string>
  <style name="Row">
    <item name="android:layout_width">match_parent</item>
    <item name="android:layout_height">wrap_content</item>
  </style>
</resources>
