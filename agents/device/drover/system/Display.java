package drover.system;

import android.content.pm.ConfigurationInfo;
import android.content.res.*;
import android.graphics.Rect;
import android.os.LocaleList;
import android.view.*;
import drover.process.Reflect;
import drover.system.Binders.Serves;
import java.util.Locale;

/** The screen: 360 by 640 dp, at one pixel a dp and with no system bars. */
@Serves({
    "IActivityManager", "IActivityTaskManager", "IDisplayManager", "IWindowManager", "IPowerManager", "IUserManager"
})
public final class Display {
    private static final int SHORT_SIDE = 360;
    private static final int LONG_SIDE = 640;
    private static final int DPI = 160;

    private static int sequence;
    private boolean isLandscape;

    Display() {
        sequence++;
    }

    /** Says whether that changed anything. */
    boolean turn(boolean toLandscape) {
        if (isLandscape == toLandscape) return false;
        isLandscape = toLandscape;
        sequence++;
        return true;
    }

    boolean isLandscape() {
        return isLandscape;
    }

    public Rect bounds() {
        return isLandscape ? new Rect(0, 0, LONG_SIDE, SHORT_SIDE) : new Rect(0, 0, SHORT_SIDE, LONG_SIDE);
    }

    Configuration configuration() {
        Configuration configuration = new Configuration();
        configuration.setToDefaults();
        configuration.setLocales(new LocaleList(Locale.US));
        configuration.seq = sequence;
        configuration.densityDpi = DPI;
        configuration.orientation =
                isLandscape ? Configuration.ORIENTATION_LANDSCAPE : Configuration.ORIENTATION_PORTRAIT;
        configuration.screenWidthDp = configuration.compatScreenWidthDp = bounds().width();
        configuration.screenHeightDp = configuration.compatScreenHeightDp = bounds().height();
        configuration.smallestScreenWidthDp = configuration.compatSmallestScreenWidthDp = SHORT_SIDE;
        configuration.screenLayout |= Configuration.SCREENLAYOUT_SIZE_NORMAL
                | Configuration.SCREENLAYOUT_LONG_YES
                | Configuration.SCREENLAYOUT_ROUND_NO;
        configuration.touchscreen = Configuration.TOUCHSCREEN_FINGER;
        configuration.keyboard = Configuration.KEYBOARD_NOKEYS;
        configuration.keyboardHidden = Configuration.KEYBOARDHIDDEN_NO;
        configuration.hardKeyboardHidden = Configuration.HARDKEYBOARDHIDDEN_YES;
        configuration.navigation = Configuration.NAVIGATION_NONAV;
        configuration.navigationHidden = Configuration.NAVIGATIONHIDDEN_YES;
        configuration.uiMode = Configuration.UI_MODE_TYPE_NORMAL | Configuration.UI_MODE_NIGHT_NO;
        configuration.windowConfiguration.setBounds(bounds());
        configuration.windowConfiguration.setAppBounds(bounds());
        configuration.windowConfiguration.setWindowingMode(android.app.WindowConfiguration.WINDOWING_MODE_FULLSCREEN);
        Reflect.set(
                configuration.windowConfiguration, "mMaxBounds", bounds(), "mRotation", rotation(),
                "mDisplayRotation", rotation());
        return configuration;
    }

    private int rotation() {
        return isLandscape ? Surface.ROTATION_90 : Surface.ROTATION_0;
    }

    public DisplayInfo getDisplayInfo(int id) {
        if (id != android.view.Display.DEFAULT_DISPLAY) return null;
        DisplayInfo info = new DisplayInfo();
        info.name = "Built-in Screen";
        info.appWidth = info.logicalWidth = bounds().width();
        info.appHeight = info.logicalHeight = bounds().height();
        info.smallestNominalAppWidth = info.smallestNominalAppHeight = SHORT_SIDE;
        info.largestNominalAppWidth = info.largestNominalAppHeight = LONG_SIDE;
        info.logicalDensityDpi = DPI;
        info.physicalXDpi = info.physicalYDpi = DPI;
        info.rotation = rotation();
        info.state = android.view.Display.STATE_ON;
        info.supportedModes =
                new android.view.Display.Mode[] {new android.view.Display.Mode(0, SHORT_SIDE, LONG_SIDE, 60)};
        return info;
    }

    public int[] getDisplayIds() {
        return new int[] {android.view.Display.DEFAULT_DISPLAY};
    }

    public float getCurrentAnimatorScale() {
        return 1;
    }

    public boolean hasNavigationBar() {
        return true;
    }

    public boolean isInTouchMode() {
        return true;
    }

    public boolean isUserUnlocked() {
        return true;
    }

    public boolean isUserUnlockingOrUnlocked() {
        return true;
    }

    public ConfigurationInfo getDeviceConfigurationInfo() {
        return Reflect.set(new ConfigurationInfo(), "reqGlEsVersion", 3 << 16);
    }
}
