package drover.ui;

import android.graphics.*;
import android.os.*;
import android.view.*;
import drover.kernel.*;
import drover.kernel.Hook.*;
import drover.process.*;
import drover.system.*;
import java.io.ByteArrayOutputStream;

/** Frames without a GPU: the app's drawing code runs as on a phone, but pixels are made only for a screenshot. */
public final class Frames {
    private static final long FRAME_MILLIS = 16;
    /** The longer an animation goes on without input, the more frames are dropped, as on a slow phone. */
    private static final long SLOWDOWN = 4;

    private static final long SLOWEST_FRAME_MILLIS = 250;
    /** Windows without hardware acceleration are drawn this much smaller. */
    private static final int SHRINK = 32;

    private static final int PFLAG_DRAWN = 0x20;
    private static final int PFLAG_INVALIDATED = 0x80000000;

    private static long nextFrameMillis = FRAME_MILLIS;
    private static long lookAt;
    private static Bitmap thumbnail;

    private Frames() {}

    public static void speedUp() {
        nextFrameMillis = FRAME_MILLIS;
    }

    /** Has a frame come just before the screen is looked at, so many milliseconds from now. */
    public static void expectLook(long millis) {
        lookAt = SystemClock.uptimeMillis() + millis;
    }

    @Replaces("android.view.DisplayEventReceiver.scheduleVsync")
    public static void scheduleVsync(DisplayEventReceiver receiver) {
        long untilLast = lookAt - 2 * FRAME_MILLIS - SystemClock.uptimeMillis();
        // What the last frame of an animation changes is laid out in one more.
        long wait = untilLast < -FRAME_MILLIS
                ? nextFrameMillis
                : Math.max(FRAME_MILLIS, Math.min(nextFrameMillis, untilLast));
        // It is only ever called on the receiver's own looper.
        Handler.createAsync(Looper.myLooper())
                .postDelayed(
                        () -> {
                            if (Build.VERSION.SDK_INT >= 33) describeFrame(Reflect.get(receiver, "mVsyncEventData"));
                            nextFrameMillis = Math.min(SLOWDOWN * nextFrameMillis, SLOWEST_FRAME_MILLIS);
                            Reflect.call(receiver, "dispatchVsync", Clock.nanos());
                        },
                        wait);
    }

    private static void describeFrame(Object data) {
        Reflect.set(data, "frameInterval", FRAME_MILLIS * Clock.MILLISECOND, "frameTimelinesLength", 1);
    }

    @Replaces("android.view.ViewRootImpl.enableHardwareAcceleration")
    public static void accelerate(ViewRootImpl root, WindowManager.LayoutParams layout) {
        boolean isAccelerated = (layout.flags & WindowManager.LayoutParams.FLAG_HARDWARE_ACCELERATED) != 0;
        Reflect.set(Reflect.<Object>get(root, "mAttachInfo"), "mHardwareAccelerated", isAccelerated);
    }

    @Replaces("android.view.View.canHaveDisplayList")
    public static boolean canHaveDisplayList(View view) {
        return view.isHardwareAccelerated();
    }

    @Replaces("android.view.ViewRootImpl.performDraw")
    public static boolean draw(ViewRootImpl root) {
        View view = root.getView();
        if (view == null) return false;
        Rect changed = Reflect.get(root, "mDirty");
        Rect dirty = Reflect.get(root, "mFullRedrawNeeded")
                ? new Rect(0, 0, view.getWidth(), view.getHeight())
                : new Rect(changed);
        changed.setEmpty();
        Reflect.set(root, "mReportNextDraw", false, "mFullRedrawNeeded", false);
        Reflect.set(Reflect.<Object>get(root, "mAttachInfo"), "mDrawingTime", SystemClock.uptimeMillis());
        view.getViewTreeObserver().dispatchOnDraw();
        if (view.isHardwareAccelerated()) {
            Reflect.set(view, "mRecreateDisplayList", (view.mPrivateFlags & PFLAG_INVALIDATED) != 0);
            view.mPrivateFlags = view.mPrivateFlags & ~PFLAG_INVALIDATED | PFLAG_DRAWN;
            view.updateDisplayListIfDirty();
            Reflect.set(view, "mRecreateDisplayList", false);
        } else if (!dirty.isEmpty()) {
            if (thumbnail == null) thumbnail = Bitmap.createBitmap(SHRINK, SHRINK, Bitmap.Config.ARGB_8888);
            Canvas canvas = new Canvas(thumbnail);
            canvas.scale(1f / SHRINK, 1f / SHRINK);
            canvas.clipRect(dirty);
            view.draw(canvas);
        }
        return true;
    }

    /**
     * These only serve the compositor, the render thread and the keyboard. Ripples would keep every tap drawing for
     * long.
     */
    @Replaces({
        "android.view.ViewRootImpl.createSyncIfNeeded", "android.view.ViewRootImpl.reportNextDraw",
        "android.view.ViewRootImpl.registerAnimatingRenderNode",
        "android.view.ViewRootImpl.registerVectorDrawableAnimator", "android.view.SurfaceView.updateSurface",
        "android.view.TextureView.draw", "android.view.View.buildLayer",
        "android.graphics.drawable.RippleDrawable.setRippleActive",
        "android.graphics.drawable.RippleDrawable.setBackgroundActive", "android.view.View.awakenScrollBars",
        "android.widget.Editor.makeBlink", "android.widget.Magnifier.show", "android.widget.Editor$HandleView.show",
        "android.widget.Editor.updateSpellCheckSpans"
    })
    public static void skip() {}

    /** Effects change only pixels, and Robolectric's Skia is too old to compile their shaders. */
    @Replaces({
        "android.graphics.RuntimeShader.nativeCreateBuilder", "android.graphics.RuntimeShader.nativeCreateShader",
        "android.graphics.RuntimeShader.nativeUpdateUniforms", "android.graphics.RuntimeShader.nativeUpdateShader",
        "android.graphics.RenderEffect.nativeCreateRuntimeShaderEffect", "android.graphics.RenderNode.nSetRenderEffect",
        "android.graphics.RenderEffect.nativeCreateChainEffect", "android.graphics.RenderEffect.nativeCreateBlurEffect",
        "android.graphics.RenderEffect.nativeCreateBlendModeEffect",
                "android.graphics.RenderEffect.nativeCreateShaderEffect",
        "android.graphics.RenderEffect.nativeCreateColorFilterEffect",
                "android.graphics.RenderEffect.nativeCreateOffsetEffect"
    })
    public static void skipEffect() {}

    /** A reveal would run on the render thread. */
    @Replaces("android.view.ViewAnimationUtils.createCircularReveal")
    public static android.animation.Animator reveal(View view) {
        if (!view.isAttachedToWindow()) {
            throw Art.asOnPhone(new IllegalStateException("Cannot start this animator on a detached view!"));
        }
        return android.animation.ValueAnimator.ofFloat(0, 1);
    }

    /** The screen as a PNG. Call it on the main thread, if there is one. */
    public static byte[] screenshot(Phone phone) {
        Rect screen = phone.display.bounds();
        Bitmap bitmap = Bitmap.createBitmap(screen.width(), screen.height(), Bitmap.Config.ARGB_8888);
        Canvas canvas = new Canvas(bitmap);
        canvas.drawColor(Color.DKGRAY);
        for (Windows.Window window : phone.windows.visible()) {
            if (window.has(WindowManager.LayoutParams.FLAG_DIM_BEHIND)) canvas.drawColor(0x80000000);
            int saved = canvas.save();
            canvas.clipRect(window.frame);
            canvas.translate(window.frame.left, window.frame.top);
            try {
                window.root.getView().draw(canvas);
            } catch (RuntimeException needsGpu) {
                // Shaders and render nodes cannot be drawn in software; the rest of the picture is still of use.
            }
            canvas.restoreToCount(saved);
        }
        if (phone.activities.foreignScreen() != null) ForeignScreen.draw(phone.activities.foreignScreen(), canvas);
        ByteArrayOutputStream png = new ByteArrayOutputStream();
        bitmap.compress(Bitmap.CompressFormat.PNG, 100, png);
        bitmap.recycle();
        return png.toByteArray();
    }
}
