<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="drover.escape" android:versionCode="1">
    <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="28" />
    <uses-permission android:name="android.permission.INTERNET" />
    <application android:label="Escape" android:theme="@android:style/Theme.Material.Light.NoActionBar">
        <activity android:name=".Escape" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
    </application>
</manifest>
