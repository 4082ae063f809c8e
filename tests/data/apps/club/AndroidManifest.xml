<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.club" android:versionCode="1">
    <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="28" />
    <application android:label="Club" android:theme="@android:style/Theme.Material.Light.NoActionBar">
        <activity android:name=".Club" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
        <activity android:name=".Club$Lounge" />
        <activity android:name=".Club$Vouchers" />
        <activity android:name=".Club$Guests" />
    </application>
</manifest>
