<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Row"
    android:orientation="vertical">
  <Button style="@style/Row" android:id="@+id/ghost" android:onClick="haunt" />
</LinearLayout>
