package org.club;

import android.app.Activity;
import android.content.Intent;
import android.os.Bundle;
import android.view.View;
import android.widget.*;

/** Has a log-in that is careless with its password, and bugs behind a constant, a form and a dangerous button. */
public class Club extends Activity {
    /** Its hash is all that the code has, so that no explorer can guess it. */
    private static final int PASSWORD_HASH = 697863314;

    static String password;

    @Override
    protected void onCreate(Bundle saved) {
        super.onCreate(saved);
        LinearLayout page = page(this);
        final EditText field = field(page, "Password");
        button(page, "Log in").setOnClickListener(new View.OnClickListener() {
            @Override
            public void onClick(View view) {
                password = field.getText().toString();
                if (password.hashCode() == PASSWORD_HASH) startActivity(new Intent(Club.this, Lounge.class));
            }
        });
        button(page, "Vouchers").setOnClickListener(new View.OnClickListener() {
            @Override
            public void onClick(View view) {
                startActivity(new Intent(Club.this, Vouchers.class));
            }
        });
        button(page, "Guest list").setOnClickListener(new View.OnClickListener() {
            @Override
            public void onClick(View view) {
                startActivity(new Intent(Club.this, Guests.class));
            }
        });
    }

    public static class Lounge extends Activity {
        @Override
        protected void onCreate(Bundle saved) {
            super.onCreate(saved);
            LinearLayout page = page(this);
            button(page, "Renew " + password).setOnClickListener(new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    throw new IllegalStateException("Cannot renew with " + password);
                }
            });
            button(page, "Delete account").setOnClickListener(new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    throw new UnsupportedOperationException("The account is gone");
                }
            });
        }
    }

    public static class Vouchers extends Activity {
        @Override
        protected void onCreate(Bundle saved) {
            super.onCreate(saved);
            LinearLayout page = page(this);
            final EditText code = field(page, "Code");
            button(page, "Apply").setOnClickListener(new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    if (code.getText().toString().equals("GOLD-42")) throw new ArithmeticException("No discount");
                }
            });
        }
    }

    public static class Guests extends Activity {
        @Override
        protected void onCreate(Bundle saved) {
            super.onCreate(saved);
            LinearLayout page = page(this);
            final EditText name = field(page, "Name");
            button(page, "Add").setOnClickListener(new View.OnClickListener() {
                @Override
                public void onClick(View view) {
                    if (name.getText().toString().indexOf('\'') >= 0) throw new IllegalArgumentException("Bad SQL");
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

    static EditText field(LinearLayout page, String hint) {
        EditText field = new EditText(page.getContext());
        field.setHint(hint);
        page.addView(field);
        return field;
    }

    static Button button(LinearLayout page, String label) {
        Button button = new Button(page.getContext());
        button.setText(label);
        page.addView(button);
        return button;
    }
}
