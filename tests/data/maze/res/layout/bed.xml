<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Row"
    android:orientation="vertical">
  <Button style="@style/Row" android:id="@+id/water" android:text="Water" />
  <Button style="@style/Row" android:id="@+id/weed" android:text="Weed" />
  <Button style="@style/Row" android:id="@+id/leave" android:text="Leave" />
</LinearLayout>
