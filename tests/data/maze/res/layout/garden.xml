<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Row"
    android:orientation="vertical">
  <FrameLayout style="@style/Row" android:id="@+id/plot" />
</LinearLayout>
