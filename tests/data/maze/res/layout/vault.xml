<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Row"
    android:orientation="vertical">
  <EditText style="@style/Row" android:id="@+id/code" />
  <Button style="@style/Row" android:id="@+id/arm" android:text="Arm" />
  <Button style="@style/Row" android:id="@+id/fire" android:text="Fire" />
  <Button style="@style/Row" android:id="@+id/polish" android:text="Polish" />
</LinearLayout>
