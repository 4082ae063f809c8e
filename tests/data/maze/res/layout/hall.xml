<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Row"
    android:orientation="vertical">
  <CheckBox style="@style/Row" android:id="@+id/unlock" android:text="Unlock" />
  <Button style="@style/Row" android:id="@+id/vault" android:text="Vault" android:visibility="gone" />
  <Button style="@style/Row" android:id="@+id/garden" android:text="Garden" />
  <Button style="@style/Row" android:id="@+id/bell" android:text="Bell" android:onClick="ring" />
  <TextView style="@style/Row" android:id="@+id/sign" android:text="Hall" />
</LinearLayout>
