package drover.sample;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.view.View;
import android.widget.*;

/** Has one bug, behind a second screen, and one button that needs native code. */
public class Shop extends Activity {
    private static native String version();

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        LinearLayout page = page(this);
        button(page, "Nothing", new View.OnClickListener() {
            @Override
            public void onClick(View view) {}
        });
        button(page, "About", new View.OnClickListener() {
            @Override
            public void onClick(View view) {
                setTitle(version().trim());
            }
        });
        button(page, "New order", new View.OnClickListener() {
            @Override
            public void onClick(View view) {
                startActivity(new Intent(Shop.this, Order.class));
            }
        });
    }

    public static class Order extends Activity {
        @Override
        protected void onCreate(Bundle saved) {
            super.onCreate(saved);
            LinearLayout page = page(this);
            final EditText amount = new EditText(this);
            amount.setHint("Amount");
            amount.setText("1");
            page.addView(amount);
            button(page, "Save", new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    setResult(Integer.parseInt(amount.getText().toString()));
                }
            });
        }
    }

    static LinearLayout page(Activity activity) {
        LinearLayout page = new LinearLayout(activity);
        page.setOrientation(LinearLayout.VERTICAL);
        activity.setContentView(page);
        return page;
    }

    static void button(LinearLayout page, String label, View.OnClickListener listener) {
        Button button = new Button(page.getContext());
        button.setText(label);
        button.setOnClickListener(listener);
        page.addView(button);
    }
}
