<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="drover.sample" android:versionCode="1">
    <uses-sdk android:minSdkVersion="21" android:targetSdkVersion="28" />
    <application android:label="Shop" android:theme="@android:style/Theme.Material.Light.NoActionBar">
        <activity android:name=".Shop" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
        <activity android:name=".Shop$Order" />
    </application>
</manifest>
