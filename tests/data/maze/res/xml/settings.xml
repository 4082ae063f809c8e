<PreferenceScreen xmlns:android="http://schemas.android.com/apk/res/android">
  <CheckBoxPreference android:key="live" android:title="Live rounds" />
  <CheckBoxPreference android:key="dark" android:title="Dark" />
</PreferenceScreen>
