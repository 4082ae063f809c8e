<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="drover.probe" android:versionCode="1">
    <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="28" />
    <uses-permission android:name="android.permission.READ_CONTACTS" />
    <application android:label="Probe" android:theme="@android:style/Theme.Material.Light.NoActionBar">
        <activity android:name=".Probe" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
        <activity android:name=".Probe$Question" />
        <service android:name=".Probe$Worker" />
        <service android:name=".Probe$Job" android:permission="android.permission.BIND_JOB_SERVICE" />
        <receiver android:name=".Probe$Alarm" />
    </application>
</manifest>
