<menu xmlns:android="http://schemas.android.com/apk/res/android">
  <item android:id="@+id/settings" android:title="@string/settings" />
  <item android:id="@+id/about" android:title="About" />
</menu>
