<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="test.maze">
  <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="28" />
  <application android:label="Maze">
    <activity android:name=".Hall">
      <intent-filter>
        <action android:name="android.intent.action.MAIN" />
        <category android:name="android.intent.category.LAUNCHER" />
      </intent-filter>
    </activity>
    <activity android:name=".Garden" />
    <activity android:name=".Settings" />
    <activity android:name="Vault" />
  </application>
</manifest>
