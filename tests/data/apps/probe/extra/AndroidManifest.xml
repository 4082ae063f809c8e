<manifest xmlns:android="http://schemas.android.com/apk/res/android"
    package="drover.probe" split="extra" android:versionCode="1">
    <application />
</manifest>
